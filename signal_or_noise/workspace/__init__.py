"""What is kept for each person, and who that person is. Nothing here knows Streamlit."""

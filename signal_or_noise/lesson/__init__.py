"""The lesson as data, and the room that follows it. No Streamlit."""

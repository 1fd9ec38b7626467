from signal_or_noise.cli import start

start()

"""The dashboard as a server: its start and stop, its log, its health check and its data folder."""

"""The statbook program: settings, the app, the command line and the web page."""

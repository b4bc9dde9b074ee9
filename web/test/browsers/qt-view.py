"""Shows one empty web view, prints its DevTools address, and ends when its standard input closes."""

import os
import socket
import sys

from PySide6.QtCore import QSocketNotifier
from PySide6.QtWebEngineCore import QWebEngineSettings
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QApplication

# Qt refuses port 0, so the system is asked for a free one first.
with socket.create_server(("127.0.0.1", 0)) as probe:
    address = f"127.0.0.1:{probe.getsockname()[1]}"
os.environ["QTWEBENGINE_REMOTE_DEBUGGING"] = address

app = QApplication(sys.argv)
stdin = QSocketNotifier(0, QSocketNotifier.Type.Read)
stdin.activated.connect(app.quit)
view = QWebEngineView()
view.settings().setAttribute(QWebEngineSettings.WebAttribute.ShowScrollBars, False)
view.loadFinished.connect(lambda: print(f"http://{address}", flush=True))
view.resize(1000, 760)
view.load("about:blank")
view.show()
sys.exit(app.exec())

"""The web engine, started when it is first needed, with one off-the-record profile that reaches nothing."""

import os
import sys
from functools import cache

from PySide6.QtCore import QBuffer, QByteArray, QCoreApplication, QUrl
from PySide6.QtGui import QGuiApplication
from PySide6.QtWebEngineCore import (
    QWebEnginePage,
    QWebEngineProfile,
    QWebEngineSettings,
    QWebEngineUrlRequestInfo,
    QWebEngineUrlRequestInterceptor,
    QWebEngineUrlRequestJob,
    QWebEngineUrlScheme,
    QWebEngineUrlSchemeHandler,
)

SCHEME = "artefact"
FLAGS = (
    # WebRTC and DNS prefetch pass both the interceptor and the content policy. It takes these two together.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    '--host-resolver-rules="MAP * ~NOTFOUND"',
    "--no-proxy-server",
    "--disable-features=WebRtcHideLocalIpsWithMdns",  # It would announce itself on the local network.
    "--log-level=3",
)
POLICY = (
    "default-src data: blob: 'unsafe-inline' 'unsafe-eval'; frame-src 'none'; object-src 'none'; "
    "form-action 'none'; base-uri 'none'"
)

_FLAGS_VARIABLE = "QTWEBENGINE_CHROMIUM_FLAGS"
_Attribute = QWebEngineSettings.WebAttribute
_SWITCHED_OFF = (
    _Attribute.JavascriptCanAccessClipboard,
    _Attribute.JavascriptCanPaste,
    _Attribute.LocalContentCanAccessFileUrls,
    _Attribute.LocalContentCanAccessRemoteUrls,
    _Attribute.HyperlinkAuditingEnabled,
    _Attribute.DnsPrefetchEnabled,
    _Attribute.PluginsEnabled,
    _Attribute.PdfViewerEnabled,
    _Attribute.FullScreenSupportEnabled,
    _Attribute.ScreenCaptureEnabled,
    _Attribute.NavigateOnDropEnabled,
    _Attribute.FocusOnNavigationEnabled,
    _Attribute.AutoLoadIconsForPage,
    _Attribute.ErrorPageEnabled,
)


def chromium_flags(inherited: str, *, root: bool) -> str:
    """Ours come last, so that they win. Chromium cannot start its sandbox as root."""
    return " ".join([inherited, *FLAGS, *["--no-sandbox"] * root]).strip()


class Engine(QWebEngineUrlSchemeHandler):
    """Serves each page from memory under an origin of its own. `setHtml` would stop at 2 MB."""

    def __init__(self) -> None:
        application = QCoreApplication.instance()
        super().__init__(application)
        self._documents: dict[QUrl, QByteArray] = {}
        self.profile = QWebEngineProfile(application)
        self.profile.installUrlSchemeHandler(QByteArray(SCHEME.encode()), self)
        self.profile.setUrlRequestInterceptor(_Interceptor(self))
        settings = self.profile.settings()
        for attribute in _SWITCHED_OFF:
            settings.setAttribute(attribute, False)
        settings.setUnknownUrlSchemePolicy(
            QWebEngineSettings.UnknownUrlSchemePolicy.DisallowUnknownUrlSchemes
        )
        settings.setFontFamily(QWebEngineSettings.FontFamily.StandardFont, QGuiApplication.font().family())

    def publish(self, artefact: int, page: int, html: str) -> QUrl:
        url = QUrl(f"{SCHEME}://a{artefact}/{page}")
        self._documents[url] = QByteArray(html.encode(errors="replace"))
        return url

    def withdraw(self, url: QUrl) -> None:
        self._documents.pop(url, None)

    def requestStarted(self, job: QWebEngineUrlRequestJob) -> None:
        url = job.requestUrl()
        url.setFragment(None)  # type: ignore[arg-type]
        if url not in self._documents:
            job.fail(QWebEngineUrlRequestJob.Error.RequestDenied)
            return
        body = QBuffer(job)
        body.setData(self._documents[url])
        headers = {QByteArray(b"Content-Security-Policy"): [QByteArray(POLICY.encode())]}
        job.setAdditionalResponseHeaders(headers)  # type: ignore[arg-type]
        job.reply(QByteArray(b"text/html;charset=utf-8"), body)


class _Interceptor(QWebEngineUrlRequestInterceptor):
    """A second wall behind the content policy."""

    def interceptRequest(self, request: QWebEngineUrlRequestInfo) -> None:
        scheme = request.requestUrl().scheme()
        whole_page = request.resourceType() == QWebEngineUrlRequestInfo.ResourceType.ResourceTypeMainFrame
        request.block(scheme != SCHEME if whole_page else scheme not in ("data", "blob"))


@cache
def engine() -> Engine:
    scheme = QWebEngineUrlScheme(QByteArray(SCHEME.encode()))
    scheme.setSyntax(QWebEngineUrlScheme.Syntax.Host)
    QWebEngineUrlScheme.registerScheme(scheme)
    inherited = os.environ.get(_FLAGS_VARIABLE, "")
    os.environ[_FLAGS_VARIABLE] = chromium_flags(
        inherited, root=sys.platform == "linux" and os.geteuid() == 0
    )
    try:
        return Engine()
    finally:
        # The flags have been read, and would cut off any other Qt program that we start.
        os.environ[_FLAGS_VARIABLE] = inherited


def _trial() -> None:
    """Load one page, and tell by the exit status whether that worked."""
    application = QGuiApplication(["voicebox", "-platform", "offscreen"])
    page = QWebEnginePage(engine().profile)
    page.loadFinished.connect(lambda loaded: os._exit(0 if loaded else 1))
    page.renderProcessTerminated.connect(lambda *_: os._exit(1))
    page.load(engine().publish(0, 0, "<p>"))
    application.exec()


if __name__ == "__main__":
    _trial()

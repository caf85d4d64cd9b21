"""A page's polarity, which PAGE records as `reverseVideo` in the page's text style."""

from ocrd_models.ocrd_page import PageType, TextStyleType

from ..imaging.scan import Scan


def dark_on_light(page: PageType, scan: Scan) -> Scan:
    """The scan as all networks take it. A negative is inverted, and recorded unless the page says what it is."""
    if (page.TextStyle is None or page.TextStyle.reverseVideo is None) and scan.is_negative:
        page.TextStyle = page.TextStyle or TextStyleType()
        page.TextStyle.reverseVideo = True
    return scan.inverted if page.TextStyle and page.TextStyle.reverseVideo else scan

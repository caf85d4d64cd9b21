"""Fetches a book's remote files before its pages are read, a few at a time however many workers will read them."""

from ocrd_htrcore.runtime.console import progress_bar
from ocrd_htrcore.runtime.faults import cause_of
from ocrd_htrcore.runtime.fetching import AT_ONCE, Patience, download_threads

from .jobs import Job, ListedSource


def download_pages(jobs: list[Job]) -> dict[str, str]:
    """Returns the causes of the pages that failed, by id."""
    patience, failed = Patience(), {}

    def download(job: Job) -> None:
        source = job.source
        assert isinstance(source, ListedSource)
        try:
            patience.ask(f"page {job.page.name}", lambda: source.files_in(job.folder))
        except Exception as error:  # whatever it is, it costs this page only
            failed[job.page.id] = cause_of(error, job.page.name)

    remote = [job for job in jobs if isinstance(job.source, ListedSource) and any(own.url for own in job.source.listed)]
    with download_threads(AT_ONCE) as threads, progress_bar("downloading", len(remote)) as advance:
        for _ in threads.map(download, remote):
            advance()
    return {job.page.id: failed[job.page.id] for job in remote if job.page.id in failed}

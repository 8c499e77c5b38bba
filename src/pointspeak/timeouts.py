"""People write a huge timeout to mean none, and one above 24 days overflows the HTTP client."""

LONGEST_TIMEOUT = 20 * 24 * 3600


def limit_hub_timeouts() -> None:
    """The hub client takes these from the environment, and they override its arguments."""
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_TIMEOUT)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, LONGEST_TIMEOUT)

"""Makes one call with the library named on the command line."""
import os
import sys

import tenacity
import urllib3

URL, METHOD = os.environ["STAMPEDE_URL"], os.environ["STAMPEDE_METHOD"]


def request(retries):
    return urllib3.PoolManager().request(METHOD, URL, retries=retries)


def raise_on_failure():
    if request(False).status >= 400:
        raise OSError("failed")


CLIENTS = {
    "urllib3": lambda: request(urllib3.Retry()),
    "urllib3-backoff": lambda: request(urllib3.Retry(total=3, backoff_factor=0.2, status_forcelist=[503])),
    "tenacity": tenacity.retry(raise_on_failure),
    "tenacity-jitter": tenacity.retry(wait=tenacity.wait_random_exponential(), stop=tenacity.stop_after_attempt(3))(raise_on_failure),
}

try:
    CLIENTS[sys.argv[1]]()
except (urllib3.exceptions.HTTPError, tenacity.RetryError):
    pass

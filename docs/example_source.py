"""A source for `graphkit crawl --source example_source:Api`, over a paged JSON API."""

import json
import os
from functools import partialmethod
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

from graphkit.snowball import Gone, Page, Private, RateLimited


class Api:
    def page(self, kind, account, cursor):
        query = urlencode({"account": account, "cursor": cursor or ""})
        try:
            with urlopen(f"{os.environ['API_URL']}/{kind}?{query}", timeout=30) as response:
                body = json.load(response)
        except HTTPError as error:
            limited = RateLimited(error.headers.get("Retry-After", 60))
            raise {429: limited, 403: Private(), 404: Gone()}.get(error.code, error) from None
        return Page(body["ids"], body.get("next"))

    followers = partialmethod(page, "followers")
    followees = partialmethod(page, "followees")

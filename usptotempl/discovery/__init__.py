"""Finding a site's fields with no example: what differs between the pages of one template is its data.

Discovery only proposes examples. The learner makes the rules.
"""

from usptotempl.discovery.proposal import discover

__all__ = ["discover"]

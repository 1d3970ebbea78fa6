"""The cache of records never gives a wrong one, and can be shared."""

import gc
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from usptotempl.common.output import Output
from usptotempl.patents.records.cache import CacheKey, RecordCache, packed


def test_a_damaged_index_gives_no_other_record(tmp_path):
    cache = RecordCache(Output(tmp_path))
    keys, path = [CacheKey(f"week {position}", "the same state") for position in range(1, 10)], cache.path
    cache.put((key, packed(key.name)) for key in keys)
    del cache
    gc.collect()  # which closes it
    assert path.read_bytes().count(b"week 5\x05") == 1  # the name, and its row's id
    path.write_bytes(path.read_bytes().replace(b"week 5\x05", b"week 5\x06"))
    cache = RecordCache(Output(tmp_path))
    assert [cache.data(key) for key in keys[3:6]] == ["week 4", None, "week 6"]


def test_two_writers_can_begin_at_once(tmp_path):
    together = Barrier(2)

    def write(folder):
        cache = RecordCache(Output(folder))
        together.wait(10)
        cache.put([(CacheKey("name", "state"), packed(1))])

    with ThreadPoolExecutor(2) as pool:
        for attempt in range(50):
            (folder := tmp_path / str(attempt)).mkdir()
            list(pool.map(write, [folder, folder]))

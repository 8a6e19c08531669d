import gc

import pytest

from snapshot.lasting import lasting


def test_collection_resumes_even_after_an_error():
    with pytest.raises(ImportError), lasting():
        assert not gc.isenabled()
        raise ImportError
    assert gc.isenabled()

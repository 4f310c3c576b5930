import pytest

from voicebox_desktop.models.threads import budget


@pytest.mark.parametrize("cores", [1, 2, 4, 6, 8, 16, 64])
def test_no_engine_has_more_threads_than_there_are_cores(cores):
    threads = budget(cores)
    assert all(1 <= count <= cores for count in (threads.whisper, threads.piper, threads.chat))


@pytest.mark.parametrize("cores", [6, 8, 16, 64])
def test_piper_has_cores_of_its_own_on_a_larger_machine(cores):
    assert budget(cores).piper + budget(cores).chat == cores

"""Pipecat's local pipeline with its defaults, run by `benchmarks.latency` in an environment of its own.

Arguments: Whisper's folder, Piper's .onnx file, the model's address. For each .npy path on standard input
it prints, as JSON, when the recording began and when each stage ended.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

import numpy as np
from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators import llm_response_universal as aggregators
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner

from benchmarks.room import BLOCK_SECONDS, RATE, Room

SETTLE_SECONDS = 2.5
moments: dict[str, float] = {}


class Ready:
    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)


class Microphone(Ready, BaseInputTransport):
    pass


class Speaker(Ready, BaseOutputTransport):
    async def write_audio_frame(self, frame):
        if any(frame.audio):
            moments.setdefault("sound", time.monotonic())
        return True


class Stopwatch(FrameProcessor):
    def __init__(self, stage, kind):
        super().__init__()
        self._stage, self._kind = stage, kind

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, self._kind) and "sound" not in moments:
            moments.setdefault(self._stage, time.monotonic())
        await self.push_frame(frame, direction)


async def take_turn(microphone, samples):
    room = Room()
    moments.clear()
    began = due = room.utter(samples)
    ended = began + len(samples) / RATE
    while due < max(ended, moments.get("sound", ended + 60)) + SETTLE_SECONDS:
        due += BLOCK_SECONDS
        await asyncio.sleep(due - time.monotonic())
        if moments.get("sound", ended) < ended - 0.2:
            moments.clear()  # It answered a fragment; the reply that counts follows the whole.
        pcm = (np.clip(room.air(due), -1, 1) * 32767).astype("<i2").tobytes()
        await microphone.push_audio_frame(frames.InputAudioRawFrame(pcm, RATE, 1))
    return {"began": began, **moments}


async def main(whisper, voice, url):
    logger.remove()
    logger.add(sys.stderr, level="ERROR")
    transport = TransportParams(audio_in_enabled=True, audio_out_enabled=True)
    microphone = Microphone(transport)
    # Its default of 5 s can end the turn before Whisper is done.
    turns = aggregators.LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer(), user_turn_stop_timeout=30)
    user, assistant = aggregators.LLMContextAggregatorPair(LLMContext(), user_params=turns)
    stages = [
        microphone,
        WhisperSTTService(
            device="cpu", compute_type="int8", settings=WhisperSTTService.Settings(model=whisper)
        ),
        Stopwatch("transcript", frames.TranscriptionFrame),
        user,
        OpenAILLMService(api_key="none", base_url=url),
        Stopwatch("text", frames.LLMTextFrame),
        PiperTTSService(download_dir=voice.parent, settings=PiperTTSService.Settings(voice=voice.stem)),
        Speaker(transport),
        assistant,
    ]
    params = PipelineParams(audio_in_sample_rate=RATE, audio_out_sample_rate=22_050)
    worker, started = PipelineWorker(Pipeline(stages), params=params, idle_timeout_secs=None), asyncio.Event()
    worker.add_event_handler("on_pipeline_started", lambda *_: started.set())
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    running = asyncio.create_task(runner.run())
    await started.wait()
    while path := (await asyncio.to_thread(sys.stdin.readline)).strip():
        print(json.dumps(await take_turn(microphone, np.load(path))), flush=True)
    await runner.cancel()
    await running


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], Path(sys.argv[2]), sys.argv[3]))

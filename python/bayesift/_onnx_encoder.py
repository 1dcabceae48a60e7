"""A sentence encoder in ONNX format, from a folder or the Hugging Face hub."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesift._core import DataError, UsageError

_GRAPHS = ("onnx/model.onnx", "model.onnx")
_SETTINGS = ("sentence_bert_config.json", "tokenizer_config.json", "1_Pooling/config.json")
_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w./-]*))?")
# How much of a text is read, unless the encoder's own settings say.
_MOST_TOKENS = 256
# No text needs this many characters for each token, and a huge one would only waste time.
_CHARACTERS_PER_TOKEN = 100
_TOKENS_PER_BATCH = 1024
_INPUTS: dict[str, Callable[[NDArray[np.int64]], NDArray[np.int64]]] = {
    "input_ids": np.asarray,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
}

Find = Callable[[str], Path | None]
"""Gives the path of one of an encoder's files, if it has that."""


@dataclass(frozen=True)
class OnnxEncoder:
    """Turns texts into vectors of unit length, with ONNX Runtime. It needs the extra [encoder].

    `name` is a folder, or else a model on the Hugging Face hub as "owner/name" or
    "owner/name@revision". It holds tokenizer.json, and model.onnx or onnx/model.onnx. Nothing is
    read before the first use, and without `download` only the hub's cache on this machine is.
    """

    name: str | os.PathLike[str]
    _: KW_ONLY
    download: bool = True
    threads: int | None = None

    def encode(self, texts: Iterable[str]) -> NDArray[np.float32]:
        """A row for each text. It does not depend on the other texts."""
        if isinstance(texts, str):
            raise UsageError("texts are passed in a list, even a single one.")
        return self._opened().encode(texts)

    def identity(self) -> tuple[str, str]:
        """The name with its exact revision, and a digest of the files that decide the vectors."""
        opened = self._opened()
        return opened.name, opened.digest

    def _opened(self) -> "_Session":
        name = os.fspath(self.name)
        folder = Path(name).expanduser()
        # A folder is opened again once its files have been replaced.
        files = (folder / each for each in (*_GRAPHS, "tokenizer.json", *_SETTINGS))
        stamps = tuple((s.st_ino, s.st_mtime_ns) for s in (f.stat() for f in files if f.is_file()))
        threads = self.threads or os.environ.get("OMP_NUM_THREADS", "")
        return _open(name, self.download, int(threads) if str(threads).isdigit() else 0, stamps)


@lru_cache(maxsize=2)
def _open(name: str, download: bool, threads: int, stamps: object) -> "_Session":
    folder = Path(name).expanduser()
    if folder.is_dir():
        return _Session(name, lambda file: _if_there(folder / file), threads)
    if not (match := _HUB_NAME.fullmatch(name)):
        raise UsageError(
            f'the encoder "{name}" is neither a folder nor a name as "owner/name". '
            "Pass encoder= with the folder that has it, or its whole name."
        )
    return _Session(*_on_hub(match[1], match[2], download), threads)


def _if_there(path: Path) -> Path | None:
    return path if path.is_file() else None


def _settings_in(path: Path | None) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path else {}


def _on_hub(repository: str, revision: str | None, download: bool) -> tuple[str, Find]:
    """The name with its commit, and what finds that commit's files."""
    hub = _from_extra("huggingface_hub")

    def fetch(file: str, commit: str | None) -> Path:
        return Path(
            hub.hf_hub_download(repository, file, revision=commit, local_files_only=not download)
        )

    try:
        commit = fetch("tokenizer.json", revision).parent.name
    except (hub.errors.EntryNotFoundError, hub.errors.HfHubHTTPError) as error:
        if download:
            raise UsageError(
                f'the encoder "{repository}" is no folder, and the Hugging Face hub does not give '
                "its tokenizer.json. Check the name, the revision and the connection."
            ) from error
        raise UsageError(
            f'the encoder "{repository}{f"@{revision}" if revision else ""}" is not on this '
            f'machine. To download it, pass encoder="{repository}"; or pass its folder.'
        ) from error

    def find(file: str) -> Path | None:
        try:
            return fetch(file, commit)
        except hub.errors.EntryNotFoundError:
            return None

    return f"{repository}@{commit}", find


def _from_extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            "This needs the extra [encoder]: pip install onnxruntime tokenizers huggingface_hub"
        ) from error


class _Session:
    """An encoder's files, opened. Threads may share one."""

    def __init__(self, name: str, find: Find, threads: int) -> None:
        runtime, tokenizers = _from_extra("onnxruntime"), _from_extra("tokenizers")
        self.name = name
        graph_file = next(filter(find, _GRAPHS), _GRAPHS[0])
        graph, vocabulary = find(graph_file), find("tokenizer.json")
        if not (graph and vocabulary):
            raise UsageError(
                f'the encoder "{name}" needs tokenizer.json, and model.onnx or onnx/model.onnx. '
                "Choose one in ONNX format, such as Xenova/all-MiniLM-L6-v2."
            )
        # Large graphs keep their weights in a file beside them.
        weights = find(f"{graph_file}_data")
        own, of_tokenizer, pooling = (_settings_in(find(file)) for file in _SETTINGS)
        self._most_tokens = own.get("max_seq_length") or min(
            of_tokenizer.get("model_max_length", _MOST_TOKENS), _MOST_TOKENS
        )
        self._pooling = _pooling_of(pooling, name)

        tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=self._most_tokens)
        self._tokenizer = tokenizer.compile()

        options = runtime.SessionOptions()
        options.intra_op_num_threads = threads
        self._runtime = runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._runtime.get_inputs()]
        if others := [each for each in self._inputs if each not in _INPUTS]:
            raise UsageError(f'"{name}" takes "{others[0]}", so it is no sentence encoder.')
        outputs = [each.name for each in self._runtime.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

        digest = hashlib.sha256(f"{self._most_tokens} {self._pooling}".encode())
        for path in filter(None, (vocabulary, graph, weights)):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        self.digest = digest.hexdigest()

    def encode(self, texts: Iterable[str]) -> NDArray[np.float32]:
        most = self._most_tokens * _CHARACTERS_PER_TOKEN
        ids = [self._tokenizer.encode(text[:most]).ids for text in texts]
        # Only texts of one length go together. Padding would cost time, and change the rounding.
        by_length = defaultdict(list)
        for row, tokens in enumerate(ids):
            by_length[len(tokens)].append(row)
        by_length.pop(0, None)
        parts = []
        for length, rows in by_length.items():
            size = max(1, _TOKENS_PER_BATCH // length)
            for batch in (rows[first : first + size] for first in range(0, len(rows), size)):
                parts.append((batch, self._run(np.array([ids[row] for row in batch], np.int64))))
        width = (parts[0][1] if parts else self._run(np.zeros((1, 1), np.int64))).shape[1]
        matrix = np.zeros((len(ids), width), np.float32)
        for batch, vectors in parts:
            matrix[batch] = vectors
        return matrix

    def _run(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        (out,) = self._runtime.run([self._output], {n: _INPUTS[n](ids) for n in self._inputs})
        if out.ndim not in (2, 3):
            raise DataError(f'"{self.name}" gives no vectors, so it is no sentence encoder.')
        vectors = out.astype(np.float32, copy=False)
        if vectors.ndim == 3:
            vectors = _POOLINGS[self._pooling](vectors)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors / np.where(lengths > 0, lengths, 1)


# How the vectors of a text's tokens become one, by the names of Sentence Transformers.
_POOLINGS: dict[str, Callable[[Any], Any]] = {
    "mean_tokens": lambda tokens: tokens.mean(axis=1),
    "mean_sqrt_len_tokens": lambda tokens: tokens.mean(axis=1),
    "cls_token": lambda tokens: tokens[:, 0],
    "lasttoken": lambda tokens: tokens[:, -1],
    "max_tokens": lambda tokens: tokens.max(axis=1),
}


def _pooling_of(settings: dict[str, Any], name: str) -> str:
    prefix = "pooling_mode_"
    modes = [key.removeprefix(prefix) for key, on in settings.items() if on and prefix in key]
    if len(modes) > 1 or (modes and modes[0] not in _POOLINGS):
        raise UsageError(
            f'"{name}" pools by {" and ".join(modes)}, which is not supported. Pass an object '
            "with `encode`, such as a SentenceTransformer."
        )
    return modes[0] if modes else "mean_tokens"

"""`pointspeak describe`, against a local server and tiny random models."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pointspeak.cli import main
from pointspeak.errors import ModelError, UsageError
from pointspeak.io.labels import read_labels
from pointspeak.prompts.endpoint import Endpoint
from pointspeak.prompts.local import LocalModel

KEY = "sk-not-a-real-key"


class Chat(BaseHTTPRequestHandler):
    """Follows the server's script of faults, then answers."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        key = self.headers["Authorization"]
        self.server.seen.append((self.path, key, body["model"]))
        step = self.server.script.pop(0) if self.server.script else 200
        if step == "silence":
            self.rfile.read()
            return
        question = body["messages"][0]["content"]
        name = re.search(r"a (\S+) (differ|look)", question)[1]
        text = f"A {name} is {'brief' if 'short' in question else 'long'}. More text."
        reply = {"choices": [{"message": {"content": text}}]} if step == 200 else {"error": key}
        self.send_response(200 if step == "nonsense" else step)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("POINTSPEAK_API_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        server.seen, server.script = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def describe(server, output, *more):
    common = ["--labels", "bolt, nut", "--endpoint", server.url, "--model", "small"]
    return main(["describe", *common, "-o", str(output), *more])


def test_descriptions_go_to_a_file_that_labels_file_reads(server, tmp_path):
    assert describe(server, tmp_path / "out.toml") == 0
    assert read_labels(tmp_path / "out.toml") == {
        "bolt": ["A bolt is brief.", "A bolt is long."],
        "nut": ["A nut is brief.", "A nut is long."],
    }
    assert server.seen == [("/v1/chat/completions", f"Bearer {KEY}", "small")] * 4


def test_a_failed_run_keeps_its_work_hides_the_key_and_resumes(server, tmp_path, capsys):
    output = tmp_path / "out.toml"
    server.script = [200, 200, 401]
    assert describe(server, output) == 1
    messages = capsys.readouterr().err
    assert "status 401" in messages
    assert KEY not in messages

    output.write_text(edited := output.read_text().replace("brief", "threaded"))
    assert describe(server, output) == 2
    assert output.read_text() == edited
    assert describe(server, output, "--resume") == 0
    assert [texts[0] for texts in read_labels(output).values()] == [
        "A bolt is threaded.",
        "A nut is brief.",
    ]
    assert len(server.seen) == 5


def test_another_providers_key_is_not_sent(server, tmp_path, monkeypatch):
    monkeypatch.delenv("POINTSPEAK_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert describe(server, tmp_path / "out.toml") == 0
    assert {key for _, key, _ in server.seen} == {None}


def test_passing_faults_are_retried(server):
    server.script = [429, 503]
    assert "A nut is long" in Endpoint(server.url, "m", first_wait=0).answer("does a nut look")


def test_an_endless_timeout_is_taken(server):
    endpoint = Endpoint(server.url, "m", timeout=float("inf"))
    assert "A nut is long" in endpoint.answer("does a nut look")


@pytest.mark.parametrize(
    ("script", "message", "requests"),
    [
        ([500, 500], "status 500", 2),
        ([307], "status 307", 1),
        (["nonsense"], "not a chat completion", 1),
    ],
)
def test_lasting_faults_are_named_without_secrets(server, script, message, requests):
    server.script = script
    endpoint = Endpoint(f"{server.url}?token=hidden", "m", key=KEY, retries=1, first_wait=0)
    with pytest.raises(ModelError, match=message) as caught:
        endpoint.answer("does a nut look")
    assert len(server.seen) == requests
    assert not re.search(f"{KEY}|hidden", str(caught.value))


def test_a_silent_endpoint_times_out(server):
    server.script = ["silence"]
    with pytest.raises(ModelError, match=r"no reply in 0\.2 s"):
        Endpoint(server.url, "m", timeout=0.2, retries=0).answer("does a nut look")


@pytest.mark.parametrize(
    ("url", "key"),
    [("localhost:8080", None), ("http://llm.invalid/v1", KEY), ("https://llm.invalid", "a\nb")],
)
def test_unusable_addresses_and_keys_are_refused_before_any_request(url, key):
    with pytest.raises(UsageError):
        Endpoint(url, "m", key=key)


def tiny_model(folder, kind):
    """A model that can only say "round"; every other word is unknown to it."""
    import tokenizers
    import transformers

    words = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({"round": 0, "other": 1, "</s>": 2}, "other")
    )
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="</s>")
    if kind == "chat":
        tokenizer.chat_template = "{{ messages[0].content }} reply"
    shared = {"vocab_size": 3, "eos_token_id": 2, "pad_token_id": 2, "bos_token_id": 2}
    if kind == "encoder-decoder":
        sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 1}
        config = transformers.T5Config(**sizes, **shared, decoder_start_token_id=2)
        model = transformers.T5ForConditionalGeneration(config)
    else:
        config = transformers.GPT2Config(n_embd=8, n_layer=1, n_head=1, n_positions=128, **shared)
        model = transformers.GPT2LMHeadModel(config)
    model.generation_config.suppress_tokens = [1, 2]
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("kind", ["plain", "chat", "encoder-decoder"])
def test_a_local_model_gives_its_answer_without_the_question(tmp_path, kind):
    model, output = tiny_model(tmp_path / "model", kind), tmp_path / "out.toml"
    assert main(["describe", "--labels", "bolt, nut", "--model", model, "-o", str(output)]) == 0
    assert read_labels(output) == dict.fromkeys(["bolt", "nut"], [" ".join(["round"] * 60)])  # noqa: RUF024


def test_a_local_model_refuses_what_it_cannot_do(tmp_path):
    with pytest.raises(ModelError, match="cannot load the language model"):
        LocalModel(str(tmp_path))
    with pytest.raises(ModelError, match="too long"):
        LocalModel(tiny_model(tmp_path / "model", "plain")).answer("word " * 100)

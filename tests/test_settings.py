import pytest

from memoranda import MemorandaError
from memoranda.settings import EMBEDDED_MODEL, load_settings


def test_an_argument_beats_the_environment_which_beats_the_config_file(home, monkeypatch):
    home.mkdir()
    (home / "config.toml").write_bytes(b"\xef\xbb\xbfmax_steps = 3\r\ntop_k = 4\r\ntemperature = 0.5\r\n")
    monkeypatch.setenv("MEMORANDA_MAX_STEPS", "5")
    monkeypatch.setenv("MEMORANDA_TOP_K", "6")
    settings = load_settings(max_steps=7)
    assert (settings.max_steps, settings.top_k, settings.temperature) == (7, 6, 0.5)


def test_a_key_chooses_gemini_and_is_never_shown(monkeypatch):
    assert load_settings().model == EMBEDDED_MODEL
    monkeypatch.setenv("GOOGLE_API_KEY", "sesame")
    settings = load_settings()
    assert (settings.model, settings.summary_model) == ("gemini:gemini-flash-latest", "gemini:gemini-flash-lite-latest")
    assert "sesame" not in repr(settings)


def test_a_dotenv_supplies_only_keys(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text(
        "GEMINI_API_KEY=a\nOPENAI_API_KEY=b\nOPENAI_BASE_URL=x\nMEMORANDA_SANDBOX=unconfined\n"
    )
    monkeypatch.setenv("OPENAI_API_KEY", "mine")
    settings = load_settings()
    assert (settings.gemini_api_key, settings.openai_api_key) == ("a", "mine")
    assert (settings.openai_base_url, settings.sandbox) == (None, "auto")


@pytest.mark.parametrize(
    ("config", "cause"), [("max_steps = 0", "max_steps"), ("modle = 'x'", "modle"), ("=", "line 1")]
)
def test_a_wrong_setting_is_named(home, config, cause):
    home.mkdir()
    (home / "config.toml").write_text(config)
    with pytest.raises(MemorandaError, match=cause):
        load_settings()

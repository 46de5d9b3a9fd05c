"""Using the page as a person would."""

from playwright.sync_api import expect

ZONE = "Pacific/Kiritimati"  # the browser's: 14 hours ahead of UTC, so its day is not the server's
WELCOME = "What are you looking into?"

_TRANSFER = """({ text, files }) => {
    const data = new DataTransfer();
    if (text) data.setData("text/plain", text);
    for (const [name, content] of Object.entries(files)) data.items.add(new File([content], name));
    return data;
}"""


def ask(page, message):
    expect(page.get_by_role("button", name="Send")).to_be_visible()
    page.get_by_label("Message").fill(message)
    page.keyboard.press("Enter")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def choose(page, button, item):
    """From the menu that `button` opens."""
    page.locator("[aria-haspopup]", has_text=button).click()
    page.get_by_role("menuitem", name=item, exact=True).click()


def go(page, view):
    page.get_by_role("navigation", name="Views").get_by_text(view).click()
    # As a list, it waits for just this heading. Else it fails at once while a view with several is still shown.
    expect(page.locator("main h1")).to_have_text([WELCOME if view == "New chat" else view])


def visit(page, fragment):
    page.evaluate("fragment => location.hash = fragment", fragment)


def pick(page, name, content):
    """A file, through the view's file picker."""
    data = content.encode() if isinstance(content, str) else content
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def drop(page, zone, **files):
    """On the part of the veil that says `zone`."""
    dragged = {"dataTransfer": page.evaluate_handle(_TRANSFER, {"text": "", "files": files})}
    page.dispatch_event("main", "dragover", dragged)
    expect(page.get_by_text(zone)).to_be_visible()
    page.get_by_text(zone).dispatch_event("drop", dragged)


def paste(page, text="", **files):
    data = page.evaluate_handle(_TRANSFER, {"text": text, "files": files})
    event = "(field, clipboardData) => field.dispatchEvent(new ClipboardEvent('paste', { clipboardData }))"
    page.get_by_label("Message").evaluate(event, data)


def downloaded(page, action):
    """The name and bytes of the file that `action` makes the browser save."""
    with page.expect_download() as waiting:
        action()
    return waiting.value.suggested_filename, waiting.value.path().read_bytes()


def click_twice(page, button):
    """At a person's pace, so that the page has time to put something else under the pointer."""
    button.hover()
    expect(button).to_be_enabled()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(200)


def overflows(page):
    return page.evaluate(
        "[...document.querySelectorAll('html, main, dialog')].some(e => e.scrollWidth > e.clientWidth)"
    )


def expect_marked(scope, words):
    """On a printed page, each word has a mark of its own."""
    expect(scope.locator("mark")).to_have_text(words.split())
    expect(scope.locator("mark").first).to_be_in_viewport()

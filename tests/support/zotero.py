"""A loopback stand-in for Zotero's API, version 3, after its documents. It answers only GET.

    with Zotero(folder) as zotero:
        paper = zotero.paper("Deep roots", pdf=data, collections=[zotero.collection("Thesis")])
        Memory(**zotero.settings).import_zotero()

As the desktop program, it redirects to files on the disk. Unless it has a `server_id`, it is one whose versions change
only with `sync()`. As the `web` API it wants a key, pages by 100, and redirects to a file store on another port.
"""

import hashlib
import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

KEY, USER = "P9NiFoyLeZu2bZNvvuQPDWsd", 475425


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        status, headers, body = self.server.answer(self.path, self.headers)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        kind = "text/plain" if isinstance(body, bytes) else "application/json"
        for name, value in ({"Content-Type": kind, "Content-Length": len(data)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.requests = f"http://127.0.0.1:{self.server_port}", []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _FileStore(_Server):
    def answer(self, path, headers):
        return 200, {"Content-Type": "application/pdf"}, self.files[path[1:]].read_bytes()


class Zotero(_Server):
    def __init__(self, folder, *, web=False, server_id=None):
        super().__init__()
        self.folder, self.web, self.server_id, self.enabled = folder, web, server_id, True
        self.items, self.collections, self.files, self.faults = {}, {}, {}, {}
        self.version, self.sent = 0, []  # the keys of the items that were sent whole
        self._keys, self._clock, self._unsynced = count(1), count(), set()
        self.settings = {"zotero_url": self.url, "zotero_api_key": KEY} if web else {"zotero_url": f"{self.url}/api"}

    def __enter__(self):
        self.store = _FileStore().__enter__()
        self.store.files = self.files
        return super().__enter__()

    def __exit__(self, *_):
        self.store.__exit__()
        super().__exit__()

    def collection(self, name, parent=False):
        key = f"C{next(self._keys):07}"
        self.collections[key] = {"key": key, "version": 1, "name": name, "parentCollection": parent}
        return key

    def add(self, kind, **fields):
        key = f"K{next(self._keys):07}"
        self.items[key] = {"key": key, "version": 0, "itemType": kind, "dateAdded": self._now(), "tags": []}
        self.edit(key, **fields)
        return key

    def paper(self, title, author="Soler", year=2014, pdf=None, **fields):
        creators = [{"creatorType": "author", "firstName": "Ana", "lastName": author}]
        fields = {"creators": creators, "date": str(year), "collections": [], "relations": {}} | fields
        key = self.add("journalArticle", title=title, **fields)
        if pdf:
            self.attach(key, pdf)
        return key

    def attach(self, parent, data, name="Full Text é.pdf"):
        about = {"linkMode": "imported_url", "contentType": "application/pdf", "filename": name}
        key = self.add("attachment", parentItem=parent, md5=hashlib.md5(data or b"").hexdigest(), **about)
        self.files[key] = self.folder / "storage" / key / name
        self.files[key].parent.mkdir(parents=True)
        if data:
            self.files[key].write_bytes(data)
        return key

    def file_of(self, parent):
        return next(key for key in self.files if self.items.get(key, {}).get("parentItem") == parent)

    def highlight(self, paper, text, comment="", page=1):
        position = json.dumps({"pageIndex": page - 1, "rects": [[60, 700, 300, 710]]})
        about = {"annotationText": text, "annotationComment": comment, "annotationPosition": position}
        return self.add("annotation", parentItem=self.file_of(paper), annotationPageLabel=str(page + 100), **about)

    def edit(self, key, **fields):
        self.items[key] |= fields | ({} if set(fields) == {"collections"} else {"dateModified": self._now()})
        self._unsynced.add(key)
        if self.web or self.server_id:
            self.sync()

    def sync(self):
        self.version += 1
        while self._unsynced:
            self.items[self._unsynced.pop()]["version"] = self.version

    def _now(self):
        return f"{datetime(2026, 3, 2, tzinfo=UTC) + timedelta(seconds=next(self._clock)):%Y-%m-%dT%H:%M:%SZ}"

    def answer(self, target, headers):
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        if self.web and KEY not in (headers["Zotero-API-Key"], headers.get("Authorization", "").split(" ")[-1]):
            return 403, {}, f"Invalid key {headers['Authorization']}".encode()
        if not self.enabled:
            return 403, {}, b"Local API is not enabled"
        if fault := next((self.faults.pop(end) for end in list(self.faults) if path.endswith(end)), None):
            return fault
        if self.web and path == "/keys/current":
            return 200, {}, {"key": KEY, "userID": USER}
        status, sent, body = self._route(path, query)
        return status, sent | ({"Zotero-Server-ID": self.server_id} if self.server_id else {}), body

    def _route(self, path, query):
        there = [item for item in self.items.values() if not item.get("deleted")]
        match path.removeprefix(f"/users/{USER}/" if self.web else "/api/users/0/").split("/"):
            case ["collections"]:
                return self._listing(list(self.collections.values()), path, query)
            case ["collections", key, "items"]:
                return self._listing([item for item in there if key in item.get("collections", ())], path, query)
            case ["items"]:
                for name, field in (("itemKey", "key"), ("itemType", "itemType")):
                    wanted = query.get(name, "").split(",")
                    if len(wanted) > 50:
                        return 400, {}, b"Too many keys"
                    there = [item for item in there if item[field] in wanted] if name in query else there
                there.sort(key=lambda item: item[query.get("sort", "dateModified")], reverse=True)
                return self._listing(there, path, query)
            case ["items", key, "file"] if not self.web:
                return 302, {"Location": self.files[key].as_uri()}, b""
            case ["items", key, "file"] if self.files[key].exists():
                return 302, {"Location": f"{self.store.url}/{key}"}, b""
        return 404, {}, b"Not found"

    def _listing(self, found, path, query):
        start, size, as_versions = int(query.get("start", 0)), int(query.get("limit", 0)), query["format"] == "versions"
        size = min(size or 25, 100) if self.web and not as_versions else size or len(found)
        page, headers = (
            found[start : start + size],
            {"Total-Results": len(found), "Last-Modified-Version": self.version},
        )
        if start + size < len(found):
            headers["Link"] = f'<{self.url}{path}?{urlencode(query | {"start": start + size})}>; rel="next"'
        if as_versions:
            return 200, headers, {each["key"]: each["version"] for each in page}
        self.sent += (each["key"] for each in page if "itemType" in each)
        return 200, headers, [{"key": each["key"], "version": each["version"], "data": each} for each in page]

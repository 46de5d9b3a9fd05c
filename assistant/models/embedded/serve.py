"""The engine's process. It reads its options from standard input, prints its address, and ends when that input does.

llama.cpp takes over signals, writes to the terminal and aborts on a damaged file, so it gets a process of its own.
"""

import json
import os
import sys

READY = "listening at "


def main() -> None:
    # A thread that spins for long, waiting for one that has lost its core, makes a busy machine many times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    import xllamacpp

    options = json.loads(sys.stdin.readline())
    params = xllamacpp.CommonParams()
    params.model.path = options["model"]
    params.model_alias = {"local"}  # the list of models is open to all, and would show the path
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [options["key"]]
    params.ui = params.endpoint_slots = False
    params.verbosity = 1  # errors only
    params.n_ctx, params.n_parallel, params.warmup = options["context"], 1, False
    params.cache_ram_mib = 1024  # for earlier prompts, so that two kinds of request can take turns
    params.slot_save_path = options["starts"] + os.sep
    params.n_threads_http = 2
    for threads in params.cpuparams, params.cpuparams_batch:
        threads.n_threads, threads.poll = options["threads"], 0
    # By default, as many layers go to a GPU as fit there. Without one, a stop would wait long for a large batch.
    processor = xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_CPU
    if all(device["type"] == processor for device in xllamacpp.get_device_info()):
        params.n_batch = params.n_ubatch = 128

    server = xllamacpp.Server(params)
    print(f"\n{READY}{server.listening_address}", flush=True)
    for output in 1, 2:  # nobody reads on, and an error could quote a prompt
        os.dup2(os.open(os.devnull, os.O_WRONLY), output)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()

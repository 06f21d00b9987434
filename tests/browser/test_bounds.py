"""What a real server does with a broken upload, and with a stop while runs wait."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks import visitor


def until(holds):
    assert any(holds() or time.sleep(0.1) for _ in range(1200))


def test_a_broken_upload_leaves_nothing_and_a_stop_with_runs_waiting_is_clean(start_server):
    server = start_server()

    def partial_files():
        return [path for path in server.temporary.glob("alo-uploads-*/*") if path.is_file()]

    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(
            b"POST /gradio_api/upload HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 900000\r\n"
            b"Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\n"
            b'Content-Disposition: form-data; name="files"; filename="a.csv"\r\n\r\n' + b"x" * 99999
        )
        until(partial_files)
    until(lambda: not partial_files())

    client = visitor.Server(psutil.Process(server.process.pid), server.port, server.temporary)
    with ThreadPoolExecutor(5) as pool:
        for seed in range(5):
            pool.submit(visitor.Visitor(client).train, seed)
        until(client.process.children)
        time.sleep(1)
        children = client.process.children()
        server.stop()
    assert server.process.returncode == 0
    assert not list(server.temporary.glob("alo-*"))
    until(lambda: all(not one.is_running() or one.status() == "zombie" for one in children))

"""Twenty clients of the bank, who each pay once. Every other one pays the opposite way."""

import asyncio
import sys


async def connect() -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    for _ in range(300):
        try:
            return await asyncio.open_unix_connection("bank.socket")
        except OSError:
            await asyncio.sleep(0.1)  # it may be starting
    sys.exit("the bank is not running")


async def pay(request: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    writer.write(request)
    await reader.readline()


async def main() -> None:
    requests = [b"rent savings 5\n", b"savings rent 7\n"] * 10
    payments = [pay(request, *await connect()) for request in requests]
    done, _ = await asyncio.wait(map(asyncio.create_task, payments), timeout=3)
    print(f"{len(done)} of {len(payments)} payments were answered")


asyncio.run(main())

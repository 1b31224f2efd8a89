"""A small bank. A client sends lines such as "rent savings 5", and gets one back for each."""

import asyncio
import ctypes


class Account:
    def __init__(self, name: str) -> None:
        self.name = name
        self.balance = 1000
        self.lock = asyncio.Lock()


ACCOUNTS = {name: Account(name) for name in ("rent", "savings")}


async def write_journal(entry: str) -> None:
    await asyncio.sleep(0.005)  # as long as a disk might take


async def transfer(payer: Account, payee: Account, amount: int) -> str:
    first, second = sorted((payer, payee), key=lambda one: one.name)
    async with first.lock:
        await write_journal(f"{payer.name} pays {amount}")
        async with second.lock:
            if payer.balance < amount:
                return "refused"
            payer.balance -= amount
            payee.balance += amount
    return "done"


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    async for line in reader:
        payer, payee, amount = line.decode().split()
        answer = await transfer(ACCOUNTS[payer], ACCOUNTS[payee], int(amount))
        writer.write(f"{answer}\n".encode())
    writer.close()


async def main() -> None:
    server = await asyncio.start_unix_server(serve, "bank.socket")
    await server.serve_forever()


def allow_debuggers() -> None:
    """Ubuntu and others let only a process's parents attach to it, unless it says otherwise."""
    set_ptracer, anyone = 0x59616D61, ctypes.c_long(-1)
    ctypes.CDLL(None).prctl(set_ptracer, anyone)


allow_debuggers()
asyncio.run(main())

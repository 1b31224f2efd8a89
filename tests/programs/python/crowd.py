"""crowd.py COUNT: so many tasks that wait alike."""

import asyncio
import sys

import oracle


async def read_message(inbox):
    return await inbox


async def session(number):
    await read_message(asyncio.get_running_loop().create_future())


async def main():
    sessions = [asyncio.create_task(session(number)) for number in range(int(sys.argv[1]))]
    await asyncio.sleep(0)
    asyncio.get_running_loop().call_soon(oracle.tell, {})
    await asyncio.gather(*sessions)


asyncio.run(main())

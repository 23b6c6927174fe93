"""A pymodbus server with two units. Usage: pymodbus-server.py tcp|rtu+tcp|serial PORT_OR_PATH VALUES_JSON

Each value is [kind, number, order], and takes four registers. Unit 1 has them as holding registers and unit 2 as
input registers. pymodbus does the encoding, so that it is independent of ours.
"""

import asyncio
import json
import sys

from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext
from pymodbus.payload import BinaryPayloadBuilder
from pymodbus.server.async_io import ModbusSerialServer, ModbusTcpServer
from pymodbus.transaction import ModbusRtuFramer, ModbusSocketFramer

BYTES_AND_WORDS = {"ABCD": ">>", "CDAB": "><", "BADC": "<>", "DCBA": "<<"}


def registers(values):
    for kind, number, order in values:
        byteorder, wordorder = BYTES_AND_WORDS[order]
        builder = BinaryPayloadBuilder(byteorder=byteorder, wordorder=wordorder)
        getattr(builder, f"add_{kind[-2:]}bit_{kind[:-2]}")(number)
        yield from (builder.to_registers() + [0, 0, 0])[:4]


async def serve(scheme, place, values):
    def unit(table):
        blocks = {name: ModbusSequentialDataBlock(0, [0]) for name in ("hr", "ir", "co", "di")}
        blocks[table] = ModbusSequentialDataBlock(0, list(registers(json.loads(values))))
        return ModbusSlaveContext(zero_mode=True, **blocks)

    context = ModbusServerContext(slaves={1: unit("hr"), 2: unit("ir")}, single=False)
    if scheme == "serial":
        await ModbusSerialServer(context, ModbusRtuFramer, port=place, baudrate=9600).start()
        await asyncio.Event().wait()
    else:
        framer = ModbusSocketFramer if scheme == "tcp" else ModbusRtuFramer
        await ModbusTcpServer(context, framer, address=("127.0.0.1", int(place))).serve_forever()


asyncio.run(serve(*sys.argv[1:]))

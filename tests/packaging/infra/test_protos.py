"""The protos, against buf's conventions and the last release."""

import shutil

import pytest

from tests.packaging.infra.tools import ROOT, outcome, output, tool

AGAINST_THE_RELEASE = ("breaking", "--against", ROOT / "protos/released.binpb")


async def test_the_protos_pass_buf_lint():
    await output(await tool("buf"), "lint")


async def test_the_protos_break_nothing_that_was_released():
    await output(await tool("buf"), *AGAINST_THE_RELEASE)


@pytest.mark.parametrize(
    ("check", "changed", "complaint"),
    [
        (("lint",), "string roomName = 6;", "lower_snake_case"),
        (AGAINST_THE_RELEASE, "string place = 6;", 'changed name from "room" to "place"'),
        (AGAINST_THE_RELEASE, "bytes room = 6;", 'changed type from "string" to "bytes"'),
        (AGAINST_THE_RELEASE, "string room = 600;", 'field "6" with name "room" on message "Request" was deleted'),
    ],
    ids=["misnamed", "renamed", "retyped", "renumbered"],
)
async def test_buf_catches_a_field_that_is(tmp_path, check, changed, complaint):
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    file = shutil.copytree(ROOT / "protos", tmp_path / "protos") / "rollkeeper/v1/gateway.proto"
    file.write_text(file.read_text().replace("string room = 6;", changed, 1))
    status, printed = await outcome(await tool("buf"), *check, folder=tmp_path)
    assert status != 0
    assert complaint in printed

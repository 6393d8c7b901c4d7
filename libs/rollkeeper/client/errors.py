"""The client's exceptions. A refused command is not one: it is a Reply."""

import grpc


class ClientError(Exception):
    """A call failed. The message is fit to show to a person."""


class Unreachable(ClientError):
    """No answer in time. A request may still have been carried out; sending it again is safe."""

    def __init__(self, message: str, code: str = "unavailable") -> None:
        super().__init__(message)
        # That of the last RETRY reply, if there was one.
        self.code = code


class Unauthorized(ClientError):
    pass


class NotFound(ClientError):
    pass


def translate(error: grpc.aio.AioRpcError, address: str) -> ClientError:
    details = error.details() or error.code().name
    match error.code():
        case grpc.StatusCode.UNAUTHENTICATED | grpc.StatusCode.PERMISSION_DENIED:
            return Unauthorized(details)
        case grpc.StatusCode.NOT_FOUND:
            return NotFound(details)
        case grpc.StatusCode.INVALID_ARGUMENT | grpc.StatusCode.RESOURCE_EXHAUSTED | grpc.StatusCode.UNIMPLEMENTED:
            return ClientError(details)
    return Unreachable(f"Rollkeeper is not answering at {address}. Check the address, and that it is running.")

"""What a replica does so that the proxy can find a visitor's session."""

from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send


@dataclass
class UnknownSessionIsNotFound:
    """Answer 404, not 400, to an upload for another replica's session: nginx can pass a 404 on to the next.

    That happens once a stopped replica is back. Its visitors' cookies lead to it again, while their
    websockets, and so their sessions, stay where they went.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def relabel(message: Message) -> None:
            await send({**message, "status": 404} if message.get("status") == 400 else message)

        is_upload = scope.get("method") == "PUT" and "/_stcore/upload_file/" in scope["path"]
        await self.app(scope, receive, relabel if is_upload else send)

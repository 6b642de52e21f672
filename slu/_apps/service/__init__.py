"""`slu serve`: a model behind HTTP, a WebSocket and Wyoming."""

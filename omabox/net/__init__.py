"""Networks: what an isolated box or a sandboxed command may reach, the proxy, and omabox's HTTP listeners."""

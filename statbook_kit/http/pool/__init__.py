"""Worker processes, which can be stopped, and so can be held to a deadline and a memory limit.

In the HTTP process, `pool` admits a job and gives it to a `remote` worker, which the `watchdog` measures.
The `fork_server` makes the workers, and `worker` is what each of them runs. A body reaches it through its `inbox`,
and all else over the `wire`.
"""

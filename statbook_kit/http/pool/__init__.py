"""Worker processes, which can be stopped, and so can be held to a deadline and a memory limit.

In the HTTP process, `arrivals` holds a body until it is whole. Then `pool` waits for the job's `admission` and gives it
to a `remote` worker, which the `watchdog` measures. The `fork_server` makes the workers, `worker` is what each of them
runs, and `wire` has the messages between the two sides.
"""

"""Running a job: a slot claims it, and watches the runner process that analyses."""

import subprocess

keys = ["apple", "東京", ""]
command = ["partcomb", "partition", "-n", "10", "-p", "kafka", "--whole-line", "--raw"]
printed = subprocess.check_output(command, input="".join(f"{key}\n" for key in keys).encode())
print([int(line.split(b"\t")[0]) for line in printed.splitlines()])

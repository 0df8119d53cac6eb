#!/bin/sh
# Every relative link in the manual leads to a file, and to a heading in it if it names one.
exec awk -f tests/docs/links.awk ./*.md docs/*.md

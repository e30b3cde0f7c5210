#!/bin/sh
grep -q "i = 0" total.js || { echo "total([1, 2]) is 2, and should be 3"; exit 1; }

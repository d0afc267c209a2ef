#!/bin/sh
# Prints one ad for each line of the file "scores". The text after the dash names the ad.
while read -r slot score; do
  printf 'SlotID = %s\nReliability = %s\n- slot%s\n' "$slot" "$score" "$slot"
done <scores

-- A plan now tells the running day apart from the transactions that hold a pointer back.
UPDATE run SET plan_json = replace(plan_json, '"heldBy":"the day ', '"openDay":"the day ')
WHERE plan_json LIKE '%"heldBy":"the day %';

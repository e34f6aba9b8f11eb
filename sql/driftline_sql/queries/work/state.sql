SELECT value FROM state WHERE name = {name:String} ORDER BY version DESC LIMIT 1

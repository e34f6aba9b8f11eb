SELECT time, id FROM calls WHERE id = {id:String} LIMIT 1

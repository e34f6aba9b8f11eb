SELECT alert, incident FROM alerts FINAL WHERE NOT withdrawn ORDER BY id

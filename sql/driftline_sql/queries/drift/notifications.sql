SELECT alert_id, news, receiver, sent, attempts, error, time FROM notifications FINAL
WHERE alert_id IN {keys:Array(String)}

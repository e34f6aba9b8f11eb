-- The conditions of a Scope, on `tasks FINAL`.
NOT deleted
AND started >= {since:DateTime64(3, 'UTC')} AND started < {until:DateTime64(3, 'UTC')}
AND ({app:String} = '' OR app = {app:String})
AND ({model:String} = '' OR model = {model:String})
AND ({category:String} = '' OR category = {category:String})

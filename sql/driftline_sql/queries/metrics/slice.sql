-- The app, model or category that a breakdown goes by; empty without one.
multiIf({by:String} = 'app', app, {by:String} = 'model', model, {by:String} = 'category', category, '') AS slice

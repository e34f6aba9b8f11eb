-- include: records/in_scope
AND ({kind:String} = '' OR kind = {kind:String})
AND (NOT {failed:Bool} OR error != '' OR ending IN ('broken', 'unanswered'))
AND (NOT {undecoded:Bool} OR dialect = '')

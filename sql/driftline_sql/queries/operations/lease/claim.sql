-- By the server's clock, which all hosts share.
INSERT INTO leases (name, holder, until, version)
SELECT {name:String}, {holder:String}, now64(3, 'UTC') + toIntervalSecond({seconds:Int32}), {version:UInt64}

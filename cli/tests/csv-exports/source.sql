-- The table that each program exported, with its default options and then with a header.
create table t(id bigint, small int, price numeric(12,2), ratio double precision, paid boolean, day date, at timestamptz, local timestamp, clock time, name text, note text, zip text, uid uuid, doc jsonb);
insert into t values
(1,10,19.99,0.1,true,'2031-01-02','2031-01-02 03:04:05.5+00','2031-01-02 03:04:05','03:04:05','Zoë','plain','00501','a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11','{"a": 1, "b": "x"}'),
(9007199254740993,null,0.10,1e-7,false,'1999-12-31','2031-06-02 23:59:59.123456+00','1999-12-31 23:59:59.25','23:59:59.5','Bolt, "hex"',E'two\nlines','10001','b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11','{"a": 2, "b": "q\"r"}'),
(-3,0,-1234567.00,1.5e300,null,null,null,null,null,'"quoted" start',null,'99999','c0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',null),
(4,7,5,2,true,'2031-02-28','1970-01-01 00:00:00+00','2031-02-28 00:00:00','00:00:00',E'tab\there | pipe; semi','','00000','d0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11','{"a": 3, "b": ""}'),
(5,8,6.5,123456789.125,false,'2031-03-01','2031-03-01 12:00:00+00','2031-03-01 12:00:00','12:00:00',E'C:\\new\\table','NA','12345','e0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11','{"a": 4, "b": "\\"}'),
(6,9,7.25,-0.5,true,'2031-03-02','2031-03-02 12:00:00+00','2031-03-02 12:00:00','12:00:01','東京',E'a, b\\','54321','f0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11','{"a": 5, "b": "y"}');

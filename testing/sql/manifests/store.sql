insert into things (id, big, ratio, price, code, day, at, flag, mood, extra, numbers, words, data, note)
values (:id, :big, :ratio, :price, :code, :day, :at, :flag, :mood, :extra, :numbers, :words, :data, :note);

select * from things where id = :id;

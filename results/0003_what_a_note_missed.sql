-- Where a problem is that something never ran: 'subject' for the note's kernel or device, and
-- 'everything' for a run in which nothing did. Another shard can make either good.
ALTER TABLE notes ADD COLUMN missed TEXT;

UPDATE notes SET missed = 'subject' WHERE kind = 'problem' AND instr(text, ' never ran a case: ');
UPDATE notes SET missed = 'everything' WHERE kind = 'problem' AND text = 'nothing ran';

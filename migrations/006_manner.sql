-- Which manner of the engine wrote a reply. The audit compares only replies and baselines of one manner.
ALTER TABLE messages ADD COLUMN manner INTEGER NOT NULL DEFAULT 1;

<clickhouse>
    <profiles>
        <default><allow_nondeterministic_mutations>1</allow_nondeterministic_mutations></default>
    </profiles>
</clickhouse>

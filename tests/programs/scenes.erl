%% erl -run scenes main SCENE...: burns CPU time in known places.
%% Each call of burn/0 first prints its callers as JSON, as BEAM's own stack trace has them.
%% A call is wrapped in a tuple to keep it from being a tail call.
-module(scenes).
-export([main/1, burn/0]).
-export([calls/0, deep/0, churn/0, collects/0, hoards/0, reloads/0, forever/0, waits/0]).

spin(0, Sum) -> Sum;
spin(N, Sum) -> spin(N - 1, (Sum * 31 + N) band 65535).

describe({Module, Function, Arity, Place}) ->
    File = proplists:get_value(file, Place, ""),
    Line = proplists:get_value(line, Place, 0),
    io_lib:format("[\"~ts:~ts/~b\", \"~ts\", ~b]", [Module, Function, Arity, File, Line]).

burn() ->
    {current_stacktrace, [_ | Callers]} = process_info(self(), current_stacktrace),
    io:format("[~ts]~n", [lists:join(", ", [describe(Each) || Each <- lists:reverse(Callers)])]),
    {repeat(60, fun() -> spin(100000, 0) end)}.

%% Goes by CPU time, so that a busy machine gives as many samples.
repeat(Milliseconds, Work) ->
    {Start, _} = statistics(runtime),
    repeat_until(Start + Milliseconds, Work).

repeat_until(Stop, Work) ->
    Work(),
    case statistics(runtime) of
        {Now, _} when Now < Stop -> repeat_until(Stop, Work);
        _ -> ok
    end.

'größe_合計'() -> {burn()}.

a_name_that_is_too_long_for_the_binary_that_holds_it_to_be_kept_on_a_heap() -> {burn()}.

in_process(Parent) ->
    burn(),
    Parent ! done.

calls() ->
    lists:map(fun(_) -> {burn()} end, [1]),
    'größe_合計'(),
    a_name_that_is_too_long_for_the_binary_that_holds_it_to_be_kept_on_a_heap(),
    try
        burn()
    after
        put(done, true)
    end,
    Parent = self(),
    spawn(fun() -> in_process(Parent) end),
    receive done -> ok end.

recurse(0) -> burn(), 0;
recurse(Depth) -> 1 + recurse(Depth - 1).

deep() -> {recurse(900)}.

first(N) -> N rem 7 * N.

second(N) -> first(N) + 1.

%% This leaves return addresses on the stack, where the frame of sibling/1 then is. That function
%% reserves its frame at once, but writes most of it only after its arithmetic.
third(N) -> second(N) + 1.

sibling(N) when is_integer(N) ->
    A = N rem 3,
    B = N rem 5,
    C = N rem 11,
    D = N rem 13,
    first(A) + A + B + C + D.

step(0, Sum) -> Sum;
step(N, Sum) -> step(N - 1, (Sum + third(N) + sibling(N)) band 65535).

churn() -> {repeat(600, fun() -> step(10000, 0) end)}.

encodes(Term) -> byte_size(term_to_binary(Term)).

compares(Left, Right) when Left < Right -> less;
compares(_, _) -> more.

compresses(Data) -> byte_size(erlang:md5(zlib:compress(Data))).

%% These reach C code in different ways: a built-in function, a guard, and the collector.
collects() ->
    [Left, Right] = [lists:seq(1, Last) || Last <- [20000, 20001]],
    repeat(100, fun() -> {encodes(Left)} end),
    repeat(100, fun() -> {compares(Left, Right)} end),
    repeat(100, fun() -> {compresses(term_to_binary(Left))} end),
    repeat(100, fun() -> {garbage_collect()} end),
    {Left, Right}.

%% A heap that grows large is collected on another thread.
hoard(0, List) -> List;
hoard(N, List) -> hoard(N - 1, [{N} | List]).

hoards() -> {length(hoard(3000000, []))}.

%% Each version of a module takes the place of the last, and differs only in its lines.
reloads() ->
    Reload = fun(Line) ->
        Burn = {call, Line, {remote, Line, {atom, Line, scenes}, {atom, Line, burn}}, []},
        {ok, Name, Code} = compile:forms([
            {attribute, 1, module, changing},
            {attribute, 1, export, [{run, 0}]},
            {function, Line, run, 0, [{clause, Line, [], [], [{tuple, Line, [Burn]}]}]}
        ]),
        {module, Name} = code:load_binary(Name, "changing.erl", Code),
        Name:run(),
        timer:sleep(100),
        code:delete(Name),
        code:purge(Name)
    end,
    {lists:foreach(Reload, [10, 20, 30])}.

forever() ->
    lists:map(fun(_) -> {burn()} end, [1]),
    forever().

%% Opening a FIFO blocks one of the schedulers for slow I/O.
waits() ->
    io:format("waiting~n"),
    {file:open("fifo", [read, raw])}.

main(Scenes) ->
    io:setopts([{encoding, unicode}]),
    erlang:system_flag(backtrace_depth, 64),
    [?MODULE:(list_to_atom(Scene))() || Scene <- Scenes],
    halt().

<?php
// scenes.php SCENE...: burns CPU time in known places.
// Each call of burn() first prints its callers as JSON, as PHP's own backtraces have them.

function spin() {
    $sum = 0;
    for ($i = 0; $i < 50000; $i++) $sum = ($sum * 31 + $i) & 0xffff;
    return $sum;
}

function used() {
    $usage = getrusage();
    return $usage['ru_utime.tv_sec'] + $usage['ru_utime.tv_usec'] / 1e6;
}

function burn($seconds = 0.06) {
    // Each entry has a function, and the place that called it.
    $trace = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS);
    $callers = [];
    foreach ($trace as $index => $call) {
        $caller = $trace[$index + 1] ?? ['function' => '{main}'];
        $name = in_array($caller['function'], ['eval', 'require']) ? '{main}' : $caller['function'];
        if (isset($caller['class'])) $name = explode("\0", $caller['class'])[0] . "::$name";
        array_unshift($callers, sprintf('["%s", "%s", %d]', $name, $call['file'] ?? '', $call['line'] ?? 0));
    }
    echo '[', implode(', ', $callers), "]\n";
    for ($stop = used() + $seconds; used() < $stop;) spin();
}

class Cart {
    public static function create() {
        return new Cart(true);
    }

    public function __construct($burns) {
        if ($burns) burn();
    }

    public function total() {
        array_map(function () {
            callback();
        }, [1]);
    }

    public function größe() {
        burn();
    }
}

function callback() {
    burn();
}

function innermost() {
    yield 1;
    burn();
}

function between() {
    yield from innermost();
}

function delegates() {
    yield from between();
}

function calls() {
    $cart = Cart::create();
    $cart->total();
    $cart->größe();
    foreach (delegates() as $unused);
    (new class { public function run() { burn(); } })->run();
    eval("\n\nburn();");
}

function fibers() {
    $fiber = new Fiber(function () {
        Fiber::suspend();
        (new Cart(false))->total();
    });
    $fiber->start();
    $fiber->resume();
}

function recurse($depth, $through_c) {
    if ($depth == 0) return burn(0.1);
    if ($through_c) return array_map('recurse', [$depth - 1], [true]);
    return recurse($depth - 1, false) + 1;
}

function deep() {
    recurse(900, false);
    recurse(100, true);
}

function first($number) {
    return $number % 7 * $number;
}

function second($number) {
    return first($number) + 1;
}

function churn() {
    $numbers = range(1, 1000);
    for ($stop = used() + 0.5; used() < $stop;) array_map('second', $numbers);
}

function hot() {
    for ($i = 0; $i < 300; $i++) spin();
    callback();
}

function matches() {
    $text = str_repeat('ab', 500);
    for ($stop = used() + 0.3; used() < $stop;) preg_match('/(a|b)*[cd]/', $text);
}

function forever() {
    for (;;) (new Cart(false))->total();
}

function waits() {
    echo "waiting\n";
    sleep(1000);
}

foreach (array_slice($argv ?? [], 1) as $scene) $scene();

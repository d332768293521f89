# scenes.pl SCENE...: burns CPU time in known places.
# Each call of burn() first prints its callers as JSON, as Perl's own `caller` has them.
use strict;
use utf8;
no warnings 'recursion';
use List::Util ();

binmode STDOUT, ':utf8';
$| = 1;

sub spin {
    my $sum = 0;
    $sum = ($sum * 31 + $_) & 0xffff for 1 .. 20_000;
}

sub burn {
    my $seconds = shift // 0.07;
    # Each level has a sub, and the place that called it. A block of eval is no frame of ours.
    my @levels;
    for (my $level = 0; my @call = caller $level; $level++) {
        push @levels, \@call unless $call[3] eq '(eval)' && !defined $call[6];
    }
    my @callers = map {
        sprintf '["%s", "%s", %d]', $levels[$_ + 1] ? $levels[$_ + 1][3] : '(main)', @{ $levels[$_] }[1, 2]
    } 0 .. $#levels;
    print '[', join(', ', reverse @callers), "]\n";
    my $stop = (times)[0] + $seconds;
    spin() while (times)[0] < $stop;
}

package Shop::Cart {
    sub create {
        main::burn();
        return bless {}, shift;
    }

    sub total {
        List::Util::first { main::callback() } 1;
    }

    sub größe { main::burn() }
    sub 合計 { main::burn() }
}

package Shop::Receipt {
    sub DESTROY { main::burn() }
}

sub callback {
    burn();
    return 0;
}

sub compare { burn() }

sub calls {
    my $cart = Shop::Cart->create;
    $cart->total;
    $cart->größe;
    $cart->合計;
    { my $receipt = bless {}, 'Shop::Receipt' }
    eval {
        burn();
    };
    eval "\n\nburn();";
    my @sorted = sort { compare() } 1, 2;
}

sub in_thread { burn(0.1) }

sub threads {
    require threads;
    threads->create(\&in_thread)->join;
}

sub forks {
    my $child = fork;
    unless ($child) {
        burn(0.1);
        exit;
    }
    wait;
}

sub recurse {
    my ($depth, $through_c) = @_;
    return burn(0.1) if $depth == 0;
    return List::Util::first { recurse($depth - 1, 1) } 1 if $through_c;
    recurse($depth - 1, 0);
}

sub deep {
    recurse(900, 0);
    recurse(100, 1);
}

sub first { $_[0] % 7 * $_[0] }

sub second { first($_[0]) + 1 }

sub churn {
    my $stop = (times)[0] + 0.5;
    List::Util::sum(map { second($_) } 1 .. 1000) while (times)[0] < $stop;
}

sub reuse {
    for my $number (10 .. 39) {
        (eval "sub {\nburn(0.01) }")->();
    }
}

sub forever { Shop::Cart->total while 1 }

sub waits {
    print "waiting\n";
    sleep;
}

main->can($_)->() for @ARGV;

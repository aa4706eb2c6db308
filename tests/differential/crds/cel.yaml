apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: samplers.cel.example.com}
spec:
  group: cel.example.com
  scope: Namespaced
  names: {kind: Sampler, plural: samplers}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations:
        - rule: self.metadata.name.size() < 20 && self.kind == 'Sampler'
        properties:
          numbers:
            type: array
            maxItems: 8
            items: {type: integer}
            x-kubernetes-validations:
            - rule: "self.isSorted()"
            - rule: "self.sum() == 10"
            - rule: "self.min() == 1 && self.max() == 5"
            - rule: "self.indexOf(2) == 1 && self.lastIndexOf(2) == 2"
            - rule: "self.all(i, v, v >= i)"
            - rule: "self.exists(i, v, i == 3 && v == 5)"
            - rule: "self.existsOne(i, v, v == 1)"
            - rule: "self.transformList(i, v, i > 1, v * 2) == [4, 10]"
            - rule: "self.transformMap(i, v, v + 1)[0] == 2"
            - rule: "self.map(n, n > 2, 10 / n) == [2]"
            - rule: "self.first().value() == 1 && self[?9].orValue(0) == 0"
            - rule: "sets.contains(self, [1, 5]) && sets.intersects(self, [5, 7])"
            - rule: "sets.equivalent(self, [5, 2, 1])"
          ratio:
            type: number
            x-kubernetes-validations:
            - rule: "self / 4.0 == 0.5"
            - rule: "self > 1"
          words:
            type: array
            maxItems: 8
            items: {type: string, maxLength: 8}
            x-kubernetes-validations:
            - rule: "self.join('-') == 'a-b' && self.join() == 'ab'"
            - rule: "self.min() == 'a'"
          text:
            type: string
            maxLength: 40
            x-kubernetes-validations:
            - rule: "self.find('[0-9]+') == '12'"
            - rule: "self.findAll('[0-9]+') == ['12', '345'] && self.findAll('[0-9]', 1) == ['1']"
            - rule: "self.findAll('[0-9]*').size() == 7"
            - rule: "self.matches(r'^\\pL+ \\d')"
            - rule: "self.lowerAscii().startsWith('ab') && self.upperAscii().contains('é')"
            - rule: "self.split(' ').size() == 4 && self.split(' ', 2)[1].endsWith('5')"
            - rule: "self.indexOf('3') == 8 && self.lastIndexOf(' ', 6) == 5 && self.charAt(6) == 'é'"
            - rule: "self.replace(' ', '', 1).substring(1, 4).trim() == 'b12'"
            - rule: "int(self.substring(3, 5)) == 12"
            - rule: "'%s/%d'.format([self, 1]).size() == 13 && strings.quote(self).size() == 13"
          link:
            type: string
            maxLength: 80
            x-kubernetes-validations:
            - rule: "isURL(self)"
            - rule: "url(self).getScheme() == 'https' && url(self).getHost() == 'example.com:8443'"
            - rule: "url(self).getHostname() == 'example.com' && url(self).getPort() == '8443'"
            - rule: "url(self).getEscapedPath() == '/a%20b/c'"
            - rule: "url(self).getQuery() == {'k': ['1', '2'], 'e': ['']}"
            - rule: "isURL('/a') && !isURL('a/b') && !isURL('') && !isURL('http://a b') && !isURL('http://a:b') && isURL('a:b')"
            - rule: "url('http://[::1]:80').getHostname() == '::1' && !isURL('http://a/%zz') && isURL('http://a/b#c')"
          address:
            type: string
            maxLength: 40
            x-kubernetes-validations:
            - rule: "isIP(self) && ip(self).family() == 4 && ip.isCanonical(self)"
            - rule: "ip(self).isGlobalUnicast() && !ip(self).isLoopback() && !ip(self).isUnspecified()"
            - rule: "!ip(self).isLinkLocalUnicast() && !ip(self).isLinkLocalMulticast()"
            - rule: "string(ip(self)) == '10.1.2.3'"
            - rule: "!isIP('010.1.1.1') && !isIP('::ffff:1.2.3.4') && !isIP('fe80::1%a') && !ip.isCanonical('2001:DB8::1')"
          network:
            type: string
            maxLength: 40
            x-kubernetes-validations:
            - rule: "isCIDR(self) && cidr(self).prefixLength() == 16"
            - rule: "cidr(self).containsIP('10.1.0.1') && !cidr(self).containsIP(ip('::1'))"
            - rule: "cidr(self).containsCIDR('10.1.2.0/24') && !cidr(self).containsCIDR(cidr('10.0.0.0/8'))"
            - rule: "cidr(self).masked() == cidr('10.1.0.0/16')"
            - rule: "cidr(self).ip() == ip('10.1.2.3') && string(cidr(self)) == '10.1.2.3/16'"
          amount:
            type: string
            maxLength: 40
            x-kubernetes-validations:
            - rule: "isQuantity(self) && quantity(self) == quantity('1024Mi')"
            - rule: "quantity(self).isGreaterThan(quantity('1G')) && quantity(self).isLessThan(quantity('2G'))"
            - rule: "quantity(self).add(1).sub(quantity('1Gi')).compareTo(quantity('1000m')) == 0"
            - rule: "quantity(self).isInteger() && quantity(self).asInteger() == 1073741824"
            - rule: "sign(quantity(self)) == 1 && quantity(self).asApproximateFloat() > 1e9"
            - rule: "!quantity('500m').isInteger() && !isQuantity('1 G') && !isQuantity('1K')"
          version:
            type: string
            maxLength: 40
            x-kubernetes-validations:
            - rule: "isSemver(self) && semver(self).major() == 1 && semver(self).minor() == 2 && semver(self).patch() == 3"
            - rule: "semver(self).isLessThan(semver('1.2.3')) && semver(self).compareTo(semver('1.2.3-rc.1+b')) == 0"
            - rule: "!isSemver('v1.2') && isSemver('v1.2', true) && semver('v01.2', true) == semver('1.2.0')"
          label:
            type: string
            maxLength: 40
            x-kubernetes-validations:
            - rule: "!format.dns1123Label().validate(self).hasValue() && !format.dns1035Label().validate(self).hasValue()"
            - rule: "!format.dns1123Subdomain().validate(self).hasValue() && !format.qualifiedName().validate(self).hasValue()"
            - rule: "!format.named('labelValue').value().validate(self).hasValue() && !format.named('none').hasValue()"
            - rule: "!format.dns1123LabelPrefix().validate(self + '-').hasValue()"
            - rule: "format.uuid().validate(self).hasValue() && format.uri().validate(self).hasValue()"
            - rule: "format.date().validate(self).hasValue() && format.datetime().validate(self).hasValue() && format.byte().validate(self).hasValue()"
          times:
            type: object
            properties: {wait: {type: string, maxLength: 40, format: duration}, day: {type: string, maxLength: 40, format: date}, at: {type: string, maxLength: 40, format: date-time}, waits: {type: array, maxItems: 8, items: {type: string, maxLength: 40, format: duration}}, data: {type: string, maxLength: 40, format: byte}, plain: {type: string, maxLength: 40}}
            x-kubernetes-validations:
            - rule: "self.wait == duration('90m') && self.?wait.orValue(duration('0s')) > duration('1h')"
            - rule: "self.day + duration('8h') == self.at && self.at.getFullYear() == 2030"
            - rule: "self.waits.sum() == duration('121s') && self.waits.max() == duration('2m') && self.waits.isSorted()"
            - rule: "self.waits.all(w, w < self.wait) && self.waits[0].getSeconds() == 1"
            - rule: "self.data == b'abc'"
            - rule: "duration(self.plain) >= duration('1m')"
          port:
            x-kubernetes-int-or-string: true
            x-kubernetes-validations:
            - rule: "type(self) == string ? self == 'http' : self < 1024"
          names:
            type: object
            properties: {a-b: {type: integer}, c.d/e: {type: integer}, f__g: {type: integer}, namespace: {type: string, maxLength: 40}, if: {type: integer}, maybe: {type: string, maxLength: 40, nullable: true}}
            x-kubernetes-validations:
            - rule: "self.a__dash__b + self.c__dot__d__slash__e == self.f__underscores__g"
            - rule: "self.__namespace__ == self.namespace && has(self.__if__) && self.__if__ == 4"
            - rule: "!has(self.maybe)"
          tags:
            type: object
            maxProperties: 8
            additionalProperties: {type: string, maxLength: 8}
            x-kubernetes-validations:
            - rule: "self['a-b'] == 'x' && self.c == 'y' && 'c' in self"
            - rule: "self.all(k, v, k != v) && self.exists_one(k, self[k] == 'y')"
            - rule: "self.transformMapEntry(k, v, {v: k})['y'] == 'c'"
            - rule: "self[?'d'].optMap(v, 'w').or(optional.of('z')).value() == 'z'"
          pair:
            type: object
            properties: {a: {type: array, maxItems: 8, items: {type: integer}, x-kubernetes-list-type: set}, b: {type: array, maxItems: 8, items: {type: integer}, x-kubernetes-list-type: set}}
            x-kubernetes-validations:
            - rule: "self.a == self.b"
            - rule: "size(self.a + self.b) == 2"
          frozen:
            type: string
            maxLength: 40
            x-kubernetes-validations:
            - rule: "self == oldSelf && false"
            - {rule: oldSelf.hasValue() || self == 'new', optionalOldSelf: true}
